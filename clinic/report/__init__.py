"""Plotly figures and HTML, shared by the command's reports and the app."""
