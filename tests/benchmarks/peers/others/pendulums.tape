angle = input(rand([200], seed=1))
speed = input(zeros([200]))
drag = input(0.1)
a, s = angle, speed
for t in range(150):
    s = s - 0.01 * (sin(a) + drag * s)
    a = a + 0.01 * s
output(sum(a * a))
