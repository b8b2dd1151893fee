"""A whole contest solution: rows of numbers and a label come in, and each ? gets an answer."""

import math
import random
import sys


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def loss_and_gradient(W, X, y):
    loss, gradient = 0.0, [[0.0] * len(w) for w in W]
    for x, label in zip(X, y):
        z = [dot(w, x) for w in W]
        top = max(z)
        log_total = top + math.log(sum(math.exp(score - top) for score in z))
        loss += (log_total - z[label]) / len(X)
        for k, score in enumerate(z):
            residual = math.exp(score - log_total) - (k == label)
            for j, value in enumerate(x):
                gradient[k][j] += residual * value / len(X)
    return loss, gradient


def train(X, y, classes, rate=0.1, seed=0):
    draw = random.Random(seed).uniform
    W = [[draw(-1, 1) for _ in X[0][:-1]] for _ in range(classes)]
    W = [[*w, draw(-1, 1)] for w in W]  # the intercepts
    loss, gradient = loss_and_gradient(W, X, y)
    changes = []
    while len(changes) < 10_000:
        W = [[a - rate * g for a, g in zip(w, slopes)] for w, slopes in zip(W, gradient)]
        before = loss
        loss, gradient = loss_and_gradient(W, X, y)
        changes.append(abs(loss - before))
        if len(changes) >= 10 and changes[-1] <= sum(changes[:9]) / 9 / 100:
            break
    return W


def main():
    lines = [line.split() for line in sys.stdin if line.strip()]
    rows = [([*map(float, cells[:-1]), 1.0], cells[-1]) for cells in lines]  # 1.0: the intercept
    X, labels = zip(*[(x, label) for x, label in rows if label != "?"])
    classes = sorted(set(labels))
    W = train(X, [classes.index(label) for label in labels], len(classes))
    for x, label in rows:
        if label == "?":
            z = [dot(w, x) for w in W]
            print(classes[z.index(max(z))])


if __name__ == "__main__":
    main()
