"""The data files of condwins. README.md in this folder describes them."""
