# Trained policies, unchanged, at other prices, budgets and delays, and on a network that they never saw.
references: [no_wait, threshold, tuned_rule, team, hub_plan, optimum]
grids:
  - algo=lookahead,board_attention,mappo choices=all transfer=[mesh] vary={c_w:[2.2,8.8],w_bound:[10,30]} seed=0-2
  - >-
    algo=lookahead,board_attention,aqmix,mappo traffic=delayed seed=0-2
    vary={delay_mean:[0.05,0.2],notice:[0,15,60],silent:[0.25,0.5]}
  - algo=board_attention,aqmix transfer=[mesh] seed=0-2
  - algo=lookahead transfer=[mesh] seed=0-4
