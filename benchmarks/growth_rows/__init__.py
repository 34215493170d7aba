"""The rows of the growth table: for each input, how to make one of any size and measure it."""
