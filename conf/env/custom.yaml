# Your own network: set env.roads, and optionally env.hubs and env.demand.
defaults: [schema, _self_]
name: custom
network: custom
