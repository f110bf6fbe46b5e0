"""The app's stored recordings and analyses, and the background work on them."""
