"""The way from sound to tags while someone is still speaking."""
