"""The Streamlit app: a thin shell, and the only package that imports Streamlit."""
