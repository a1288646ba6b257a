version: 1
discount: 4/5
states: [wait, work]
transitions:
  wait:
    low: [13/20, 7/20]
    high: [1/3, 2/3]
  work:
    low: [1/4, 3/4]
    high: [1/2, 1/2]
rewards:
  wait: {low: '1', high: -1/3}
  work: {low: '2'}
