# finding: precision
precision("f32")
x = input(randn([50]) + 3000)
spread = mean(x * x) - mean(x) ** 2  # here
loss = (spread - 5) ** 2
