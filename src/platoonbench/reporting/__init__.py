"""Tables, figures and the replay page."""
