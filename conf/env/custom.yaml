# Your own network: set env.roads, and optionally env.hubs and env.demand.
name: custom
network: custom
