# Through a solver: which push brings a damped pendulum to the top?
push = input(1.0)
friction = input(0.2)

def motion(state):
    angle, speed = state
    return stack([speed, -sin(angle) - friction * speed])

def runge_kutta(state, dt):
    k1 = motion(state)
    k2 = motion(state + dt / 2 * k1)
    k3 = motion(state + dt / 2 * k2)
    k4 = motion(state + dt * k3)
    return state + dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4)

state = stack([0.0, push])
for step in range(12):
    state = runge_kutta(state, 0.2)
loss = (state[0] - pi) ** 2
output(loss)

#: title ODE
#: panels source slope descent
