"""The games of other libraries, by name. Each library is imported when it is first used."""
