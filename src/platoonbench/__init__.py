"""Hub-based truck platooning as a multi-agent benchmark."""
