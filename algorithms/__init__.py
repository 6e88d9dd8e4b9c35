"""The Processing algorithms, one a file, and the layers that they are built on."""
