version: 1
discount: 9/10
states: [Aa, aa, '1', '1.0', '*', any, AA]
terminal: [AA]
transitions:
  Aa:
    '*': {aa: 1/2, '1': 1/2}
  aa:
    cost: {Aa: '1'}
  '1':
    go: {'1.0': '1'}
  '1.0':
    Go: {'1': 1/3, '*': 2/3}
  '*':
    go: {'*': '1'}
  any:
    go: {Aa: '1'}
  AA:
    stay: {AA: '1'}
rewards: {Aa: '1', '1.0': -5/2}
