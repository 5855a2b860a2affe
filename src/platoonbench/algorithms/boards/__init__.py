"""What the methods that read whole boards share: the map, and where and when each truck could drive."""
