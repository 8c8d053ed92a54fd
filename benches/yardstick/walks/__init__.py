"""Random walks, which compare every cell of a terminal with a reference after every step."""
