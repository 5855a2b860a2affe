defaults: [schema, _self_]
name: qmix
attention: none
