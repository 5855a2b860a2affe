# The default of 0.1.0: only the trucks about to take one edge are mixed. Its other values are in algo/_q.yaml.
name: edge
credit: edge
