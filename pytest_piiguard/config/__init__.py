"""The `[tool.piiguard]` table: settings, floors, and reading TOML."""
