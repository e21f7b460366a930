"""Reads the user's configuration, which is the `[tool.piiguard]` table of a TOML file.

A misspelt key that is silently ignored could weaken the gate. So an unknown key or a value of the wrong type
is an error, and its message names the file and the line.

1. `settings.load_config` finds the table. The dataclasses in `settings` list its keys and their defaults.
2. `tables` fills those dataclasses by their type hints. A `ConfigPlace` goes along with each value, so that a
   later check can still say where the value stands. Language packs and detectors' options are read in the
   same way.
3. `floors` reads `[tool.piiguard.floors]`, and decides which limit applies to which item.

A detector's own table is left unchecked here, because only its adapter knows the options.
"""
