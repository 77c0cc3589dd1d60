"""Video and its sound, by PyAV, which is imported only when such a file comes."""
