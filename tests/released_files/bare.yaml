version: 1
states: ['0', '1']
transitions:
  '0':
    '0': [1/4, 3/4]
  '1':
    '0': {'0': '1'}
