// Small parts that Review's components are built from.

// A double click is one wish, so its second half does nothing, whatever has come to lie under it.
function onSingleClick(node, action) {
  node.onclick = (event) => (event.detail > 1 ? event.preventDefault() : action(event));
  return node;
}

function button(className, text, action) {
  return onSingleClick(Object.assign(element("button", className, text), { type: "button" }), action);
}

// Shows a message in a node, or hides the node if there is none.
function say(node, text) {
  Object.assign(node, { textContent: text || "", hidden: !text });
}

// Gives a select box these options, each as its value and its label.
function offer(select, pairs) {
  select.replaceChildren(...pairs.map(([value, label]) => new Option(label, value)));
}
