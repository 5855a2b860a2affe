"""From a graph of any nodes to hubs and the edges between them."""
