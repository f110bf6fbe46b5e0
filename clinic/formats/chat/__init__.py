"""CHAT, TalkBank's transcript format."""
