x = input(randn([]))
y = input(rand([]))
f = x * sin(y)
#: mode forward
#: direction y
#: strategy revolve
#: slots 3
#: input x: 2.0
