"""Right answers that look nothing like the reference."""

import math

import numpy as np
import pandas as pd
from scipy.linalg import eig
from scipy.spatial.distance import cdist


def assign_clusters__floats_by_center(X, centers):
    clusters, least = np.zeros(len(X)), np.full(len(X), np.inf)
    for j, center in enumerate(centers):
        squares = ((X - center) ** 2).sum(axis=1)
        clusters[squares < least] = j
        least = np.minimum(least, squares)
    return clusters


def assign_clusters__series(X, centers):
    return pd.DataFrame(cdist(X, centers)).idxmin(axis=1)


def assign_clusters__expanded_square(X, centers):
    return np.argmin((centers**2).sum(axis=1) - 2 * X @ centers.T, axis=1).tolist()


def move_centers__lists(X, clusters, centers):
    groups = [X[np.flatnonzero(clusters == j)] for j in range(len(centers))]
    return [
        (group.sum(axis=0) / len(group) if len(group) else old).tolist()
        for group, old in zip(groups, centers, strict=True)
    ]


def move_centers__groupby(X, clusters, centers):
    means = pd.DataFrame(X).groupby(clusters).mean().reindex(range(len(centers)))
    return means.fillna(pd.DataFrame(centers))


def move_centers__sums_and_counts(X, clusters, centers):
    members = np.eye(len(centers))[clusters]
    counts = members.sum(axis=0)[:, None]
    return np.divide(members.T @ X, counts, out=centers.astype(float), where=counts > 0)


def k_means__until_no_row_changes(X, start, max_rounds):
    centers, before, rounds = start, None, 0
    while rounds < max_rounds:
        clusters = [int(j) for j in assign_clusters(X, centers)]
        if clusters == before:
            break
        centers = np.array(move_centers(X, np.array(clusters), centers))
        before, rounds = clusters, rounds + 1
    return centers[::-1].tolist()


def k_means__recursive(X, start, max_rounds):
    moved = np.array(move_centers(X, np.array(assign_clusters(X, start), dtype=int), start))
    if max_rounds == 1 or np.allclose(moved, start):
        return pd.DataFrame(moved)
    return k_means(X, moved, max_rounds - 1)


def k_means__own_steps_and_every_round(X, start, max_rounds):
    centers = start.astype(float)
    for _ in range(max_rounds):
        nearest = cdist(X, centers, "sqeuclidean").argmin(axis=1)
        for j in set(nearest.tolist()):
            centers[j] = np.average(X[nearest == j], axis=0)
    return np.roll(centers, 1, axis=0)


def k_means__sorted_tuples(X, start, max_rounds):
    centers = start
    for _ in range(max_rounds):
        centers = np.array(move_centers(X, np.array(assign_clusters(X, centers), int), centers))
    return sorted(map(tuple, centers), reverse=True)


def starting_centers__permutation(X, k, rng):
    return rng.permutation(X)[:k].tolist()


def starting_centers__pandas(X, k, rng):
    return pd.DataFrame(X).sample(k, random_state=rng)


def starting_centers__drawn_until_new(X, k, rng):
    taken = set()
    while len(taken) < k:
        taken.add(int(rng.integers(len(X))))
    return [X[i] for i in sorted(taken)]


def starting_centers__far_rows_likelier(X, k, rng):
    taken = [rng.integers(len(X))]
    while len(taken) < k:
        squares = cdist(X, X[taken], "sqeuclidean").min(axis=1)
        taken.append(rng.choice(len(X), p=squares / squares.sum()))
    return X[taken]


def starting_centers__farthest_next(X, k, rng):
    taken = [rng.integers(len(X))]
    while len(taken) < k:
        taken.append(cdist(X, X[taken]).min(axis=1).argmax())
    return tuple(X[taken])


def starting_centers__generator_of_its_own(X, k, rng):
    own = np.random.default_rng(rng.integers(2**32))
    return X[np.argsort(own.random(len(X)))[:k]]


def project_rows__lists(X, directions):
    means = [math.fsum(column) / len(X) for column in X.T]
    return [[float(np.dot(row - means, direction)) for direction in directions] for row in X]


def project_rows__centred_afterwards(X, directions):
    positions = pd.DataFrame(np.einsum("rc,dc->rd", X, directions))
    return positions - positions.mean()


def explained_share__covariance(X, directions):
    covariance = np.cov(X.T)
    return [float(d @ covariance @ d / np.trace(covariance)) for d in directions]


def explained_share__pandas(X, directions):
    return pd.DataFrame(project_rows(X, directions)).var() / pd.DataFrame(X).var().sum()


def explained_share__sums_of_squares(X, directions):
    gaps = X - np.mean(X, axis=0)
    return ((gaps @ directions.T) ** 2).sum(axis=0) / (gaps**2).sum()


def principal_components__svd(X, n):
    return np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[2][:n].tolist()


def principal_components__eig(X, n):
    values, vectors = np.linalg.eig(np.cov(X.T, bias=True))
    return pd.DataFrame(vectors[:, np.argsort(-values)[:n]].T)


def principal_components__complex_and_turned(X, n):
    values, vectors = eig(pd.DataFrame(X).cov())
    return [(-1 + 0j) * vectors[:, j] for j in np.argsort(values.real)[::-1][:n]]


def principal_components__power_method(X, n):
    covariance, found = np.cov(X.T), []
    for _ in range(n):
        power = covariance
        for _ in range(30):
            power = power @ power / np.trace(power) ** 2
        longest = max(power, key=np.linalg.norm)
        found.append(longest / np.linalg.norm(longest))
        rest = np.eye(len(longest)) - np.outer(found[-1], found[-1])
        covariance = rest @ covariance @ rest
    return tuple(found)
