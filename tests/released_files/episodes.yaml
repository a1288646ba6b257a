version: 1
discount: 1/2
states: [start, hole, goal, __end__]
terminal: [goal, __end__]
ends: [hole]
transitions:
  start:
    go: {hole: 1/4, goal: 1/2, __end__: 1/4}
  hole:
    go: {hole: '1'}
  goal:
    stay: {goal: '1'}
  __end__:
    stay: {__end__: '1'}
rewards:
  start:
    go: {hole: '-1', goal: '3'}
