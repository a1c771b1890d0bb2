"""The command line. Its modules import the library inside their commands, so help is quick."""
