"""The neural, linear, shallow and joint models. Each supplies only parses and scores."""
