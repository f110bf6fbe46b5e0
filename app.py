"""`streamlit run app.py` starts the same private app as `clinic app`."""

import streamlit as st

from clinic.ui import server

app = st.App(server.SCRIPT, **server.parts())
