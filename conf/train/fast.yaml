defaults: [schema, _self_]
name: fast
