"""How far two codings of the same recordings agree."""
