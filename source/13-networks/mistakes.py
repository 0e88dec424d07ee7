"""Wrong answers that students really write. Each docstring is what the student is told."""

import numpy as np


def softmax__not_moved(scores):
    """Ordinary scores work, but rows far from 0 come out as NaN, as they do when e is raised to the
    scores as they are. Is each row moved first, and is it the moved row that you use?
    """
    return np.exp(scores) / np.sum(np.exp(scores), axis=1, keepdims=True)


def softmax__totals_across(scores):
    """Your result is what you get when each row's total divides a column instead, which cannot work
    at all unless the table is square. What shape do your totals have, and how does it line up with
    the table?
    """
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1)


def softmax__moved_together(scores):
    """A row that lies far below another comes out as NaN, as it does when one number is taken off
    the whole table. After the move, is the highest score of every row 0?
    """
    powers = np.exp(scores - np.max(scores))
    return powers / powers.sum(axis=1, keepdims=True)


def softmax__down_the_columns(scores):
    """Your columns sum to 1, so the patients share out each class. Each patient's own probabilities
    should sum to 1: along which axis do you work?
    """
    powers = np.exp(scores - scores.max(axis=0))
    return powers / powers.sum(axis=0)


def softmax__one_total(scores):
    """Your whole table sums to 1, and not each of its rows. Does every row have a total of its
    own?
    """
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum()


def softmax__scores_changed(scores):
    """Your probabilities are right, but the caller's scores have been moved too. Which step writes
    into the array that you were given, as `-=` does?
    """
    scores -= scores.max(axis=1, keepdims=True)
    powers = np.exp(scores)
    return powers / powers.sum(axis=1, keepdims=True)


def softmax__moved_too_late(scores):
    """Each row's highest score gets a probability of 0, as it does when the row is moved after e
    has been raised to it. Which of those two steps must come first?
    """
    powers = np.exp(scores) - np.exp(scores).max(axis=1, keepdims=True)
    return powers / powers.sum(axis=1, keepdims=True)


def softmax__total_so_far(scores):
    """Your result is what dividing each entry by the row's total so far gives. Is the total
    complete when you first use it?
    """
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.cumsum(axis=1)


def softmax__clipped(scores):
    """Two different scores far from 0 get the same probability, as they do when scores are cut off
    at a limit. The gaps in a row decide its probabilities: does your way of making the scores
    smaller keep those gaps?
    """
    powers = np.exp(np.clip(scores, -500, 500))
    return powers / powers.sum(axis=1, keepdims=True)


def cross_entropy__by_probabilities(scores, y):
    """Your loss is infinite for a model that is very sure and wrong, as it is when a probability
    has been rounded to 0. Does your loss come straight from the scores, as in the formula?
    """
    chances = np.asarray(softmax(scores))
    return -np.log(chances[np.arange(len(y)), y]).mean()


def cross_entropy__not_moved(scores, y):
    """Ordinary scores work, but rows far from 0 give a loss that is not finite, as they do when e
    is raised to the scores as they are. What did you do about that in `softmax`?
    """
    return np.mean(np.log(np.exp(scores).sum(axis=1)) - scores[np.arange(len(y)), y])


def cross_entropy__whole_columns(scores, y):
    """Your loss is what you get when every row is scored against the true classes of all the rows.
    Each row has one true score: what shape do the scores that you pick out have?
    """
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.mean(np.log(np.exp(shifted).sum(axis=1)) - shifted[:, y])


def cross_entropy__half_moved(scores, y):
    """Your loss is too low by the mean of the rows' highest scores, as it is when only the scores
    inside the logarithm are moved. Do both parts of the formula use the same scores?
    """
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.mean(np.log(np.exp(shifted).sum(axis=1)) - scores[np.arange(len(y)), y])


def cross_entropy__summed(scores, y):
    """Your result is the total of the rows' losses, so it grows with the number of patients. What
    does the docstring ask for?
    """
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.sum(np.log(np.exp(shifted).sum(axis=1)) - shifted[np.arange(len(y)), y])


def cross_entropy__negative(scores, y):
    """Your result is the loss with a minus sign, and a loss is never below 0. Compare the order and
    the signs of your two parts with the formula.
    """
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.mean(shifted[np.arange(len(y)), y] - np.log(np.exp(shifted).sum(axis=1)))


def cross_entropy__clipped(scores, y):
    """A model that is very sure and wrong loses too little, as it does when probabilities are kept
    away from 0. Can you follow the formula without making any probability?
    """
    chances = np.asarray(softmax(scores))[np.arange(len(y)), y]
    return -np.log(np.maximum(chances, 1e-15)).mean()


def cross_entropy__column_before(scores, y):
    """Your loss is that of the column before the true one. Does `y` hold levels, which start at 1,
    or column numbers?
    """
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.mean(np.log(np.exp(shifted).sum(axis=1)) - shifted[np.arange(len(y)), y - 1])


def cross_entropy__column_number_subtracted(scores, y):
    """Your loss is what taking off the column number itself gives. In the formula, is s_y the
    number `y`, or something that `y` points to?
    """
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.mean(np.log(np.exp(shifted).sum(axis=1)) - y)


def cross_entropy__last_row_only(scores, y):
    """Your result is the last row's loss alone, divided by the number of rows. What becomes of the
    losses of the rows before it?
    """
    shifted = scores[-1] - scores[-1].max()
    return (np.log(np.exp(shifted).sum()) - shifted[y[-1]]) / len(y)


def cross_entropy__true_score_inside(scores, y):
    """Your loss is what you get when the true score is taken off inside the logarithm. Where does
    the logarithm's bracket close in the formula?
    """
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.mean(np.log(np.exp(shifted).sum(axis=1) - shifted[np.arange(len(y)), y]))


def cross_entropy__logarithm_before_sum(scores, y):
    """Your loss is what you get when the logarithm comes before the sum, where it only undoes the
    power of e. In the formula, which of the two stands inside the other?
    """
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.mean(np.log(np.exp(shifted)).sum(axis=1) - shifted[np.arange(len(y)), y])


def forward_pass__no_relu(X, W1, b1, W2, b2):
    """Some of your hidden outputs are negative, and your scores are made from those. What should a
    unit do with a sum below 0, and is that result the one that you use?
    """
    hidden = X @ W1 + b1
    return hidden, hidden @ W2 + b2


def forward_pass__probabilities(X, W1, b1, W2, b2):
    """Your hidden outputs are right, but your second result holds probabilities. What does
    `cross_entropy` expect to be given?
    """
    hidden = np.maximum(X @ W1 + b1, 0)
    return hidden, softmax(hidden @ W2 + b2)


def forward_pass__relu_twice(X, W1, b1, W2, b2):
    """Your scores are 0 wherever they should be negative. Which of the two layers has a ReLU?"""
    hidden = np.maximum(X @ W1 + b1, 0)
    return hidden, np.maximum(hidden @ W2 + b2, 0)


def forward_pass__largest_sums(X, W1, b1, W2, b2):
    """Your hidden outputs have no rows: they are each unit's largest sum over all the patients.
    Does your maximum compare every entry with 0, or does it search along axis 0?
    """
    hidden = np.max(X @ W1 + b1, 0)
    return hidden, hidden @ W2 + b2


def forward_pass__bias_after_relu(X, W1, b1, W2, b2):
    """Your hidden outputs are what adding the bias after ReLU gives, so every unit switches on in
    the wrong place. What stands inside the maximum in the formula?
    """
    hidden = np.maximum(X @ W1, 0) + b1
    return hidden, hidden @ W2 + b2


def forward_pass__sums_returned(X, W1, b1, W2, b2):
    """Your scores are right, but your first result holds the units' sums from before ReLU. Which of
    the two tables does the docstring ask for?
    """
    sums = X @ W1 + b1
    return sums, np.maximum(sums, 0) @ W2 + b2


def forward_pass__no_second_bias(X, W1, b1, W2, b2):
    """Your hidden outputs are right, but each class's scores are off by that class's bias. Do all
    five arguments reach your result?
    """
    hidden = np.maximum(X @ W1 + b1, 0)
    return hidden, hidden @ W2


def forward_pass__scores_only(X, W1, b1, W2, b2):
    """You return the scores alone. Backpropagation will need something else as well: see the first
    line of the docstring.
    """
    return np.maximum(X @ W1 + b1, 0) @ W2 + b2


def forward_pass__sign_dropped(X, W1, b1, W2, b2):
    """Where a unit's sum is negative, your hidden output is that sum without its minus sign. How
    many beats below 50 is a pulse of 75?
    """
    hidden = np.abs(X @ W1 + b1)
    return hidden, hidden @ W2 + b2


def score_slopes__not_divided(scores, y):
    """Your slopes are the errors themselves, which is right only for a single row. The loss is a
    mean over the rows: what stands below the line in the formula?
    """
    return np.asarray(softmax(scores)) - np.eye(scores.shape[1])[y]


def score_slopes__whole_columns(scores, y):
    """In each row, you have taken 1 off every class that occurs anywhere in `y`. A row has only one
    true class: does each row number meet its own column number?
    """
    errors = np.array(softmax(scores))
    errors[:, y] -= 1
    return errors / len(y)


def score_slopes__downhill(scores, y):
    """Every slope has the wrong sign. Raising the true class's score lowers the loss, so should its
    slope be above or below 0?
    """
    return (np.eye(scores.shape[1])[y] - np.asarray(softmax(scores))) / len(y)


def score_slopes__no_softmax(scores, y):
    """Your slopes are what the raw scores give in place of p. Do the scores become probabilities
    before you subtract?
    """
    return (scores - np.eye(scores.shape[1])[y]) / len(y)


def score_slopes__column_number_subtracted(scores, y):
    """Your slopes are what taking the column number itself off the whole row gives. `y` says where
    the 1 in each row of t stands: what does t look like for the first example?
    """
    return (np.asarray(softmax(scores)) - y[:, None]) / len(y)


def score_slopes__divided_by_classes(scores, y):
    """Your slopes are the errors divided by the number of classes. What does n count?"""
    kinds = scores.shape[1]
    return (np.asarray(softmax(scores)) - np.eye(kinds)[y]) / kinds


def score_slopes__averaged(scores, y):
    """You return one slope for each class, with the rows put together. Every score needs a slope of
    its own: does anything in the formula add up the rows?
    """
    return np.mean(np.asarray(softmax(scores)) - np.eye(scores.shape[1])[y], axis=0)


def layer_slopes__means(inputs, weights, slopes):
    """Your slopes for the weights and the biases are means over the rows, so they are right only
    for a single row. Where has the division by n already happened?
    """
    return inputs.T @ slopes / len(inputs), slopes.mean(axis=0), slopes @ weights.T


def layer_slopes__weights_not_turned(inputs, weights, slopes):
    """Your slopes for the inputs are what reading the weights the wrong way round gives, which
    cannot work at all unless they are square. Which axis of the weights stands for the outputs, and
    is that the one that you sum over?
    """
    return inputs.T @ slopes, slopes.sum(axis=0), slopes @ weights


def layer_slopes__turned_result(inputs, weights, slopes):
    """Your slopes for the weights have their rows and columns swapped. Like the weights, they need
    a row for each input: which array gives your result its rows?
    """
    return slopes.T @ inputs, slopes.sum(axis=0), slopes @ weights.T


def layer_slopes__one_bias_slope(inputs, weights, slopes):
    """You return one number for all the biases together. Each output has its own bias: does your
    sum run over the rows only?
    """
    return inputs.T @ slopes, slopes.sum(), slopes @ weights.T


def layer_slopes__bias_for_each_row(inputs, weights, slopes):
    """Your second result has one value for each row. A bias belongs to an output, and all the rows
    share it: along which axis do you sum?
    """
    return inputs.T @ slopes, slopes.sum(axis=1), slopes @ weights.T


def layer_slopes__bias_mean(inputs, weights, slopes):
    """Your slopes for the biases are too small by a factor of the number of rows. Does their rule
    in the table ask for a sum or a mean?
    """
    return inputs.T @ slopes, slopes.mean(axis=0), slopes @ weights.T


def layer_slopes__inputs_first(inputs, weights, slopes):
    """Your three results are right, but the slopes for the inputs come first. Which order does the
    docstring ask for?
    """
    return slopes @ weights.T, inputs.T @ slopes, slopes.sum(axis=0)


def layer_slopes__summed_again(inputs, weights, slopes):
    """Your first and last results are the right tables, each added up along one axis. `@` already
    does the sum in the formula: is there any sum left to do after it?
    """
    return (inputs.T @ slopes).sum(axis=0), slopes.sum(axis=0), (slopes @ weights.T).sum(axis=1)


def layer_slopes__matching_entries(inputs, weights, slopes):
    """Your first and last results are what you get when input j meets only output j. Every input
    has a weight to every output: which operator multiplies all those pairs, and sums as well?
    """
    return (inputs * slopes).sum(axis=0), slopes.sum(axis=0), (slopes * weights).sum(axis=1)


def backpropagate__relu_skipped(X, y, W1, b1, W2, b2):
    """Your slopes for W2 and b2 are right, but a unit that is switched off still passes its slope
    back to W1 and b1. Look at step 4: is there any unit that it stops, and is its result the one
    that goes on?
    """
    hidden, scores = map(np.asarray, forward_pass(X, W1, b1, W2, b2))
    dW2, db2, back = layer_slopes(hidden, W2, np.asarray(score_slopes(scores, y)))
    dW1, db1, _ = layer_slopes(X, W1, np.asarray(back))
    return dW1, db1, dW2, db2


def backpropagate__relu_on_the_slopes(X, y, W1, b1, W2, b2):
    """Your slopes for W1 and b1 are what you get when negative slopes are stopped and positive ones
    pass. Is it the slope that decides whether a unit is switched on, or something from the way
    forward?
    """
    hidden, scores = map(np.asarray, forward_pass(X, W1, b1, W2, b2))
    dW2, db2, back = layer_slopes(hidden, W2, np.asarray(score_slopes(scores, y)))
    dW1, db1, _ = layer_slopes(X, W1, np.maximum(back, 0))
    return dW1, db1, dW2, db2


def backpropagate__times_the_output(X, y, W1, b1, W2, b2):
    """Your slopes for W1 and b1 are what you get when each slope is multiplied by its unit's
    output. Where a unit is switched on, should its size change the slope that passes back?
    """
    hidden, scores = map(np.asarray, forward_pass(X, W1, b1, W2, b2))
    dW2, db2, back = layer_slopes(hidden, W2, np.asarray(score_slopes(scores, y)))
    dW1, db1, _ = layer_slopes(X, W1, np.asarray(back) * hidden)
    return dW1, db1, dW2, db2


def backpropagate__second_layer_first(X, y, W1, b1, W2, b2):
    """Your four results are right, but those for the second layer come first. Which order does the
    docstring ask for?
    """
    hidden, scores = map(np.asarray, forward_pass(X, W1, b1, W2, b2))
    dW2, db2, back = layer_slopes(hidden, W2, np.asarray(score_slopes(scores, y)))
    dW1, db1, _ = layer_slopes(X, W1, np.where(hidden > 0, back, 0))
    return dW2, db2, dW1, db1


def backpropagate__softmax_twice(X, y, W1, b1, W2, b2):
    """Your slopes are right for equal scores. For others, they are what taking the softmax twice
    gives. Does `score_slopes` expect scores or probabilities, and which does it get?
    """
    hidden, scores = map(np.asarray, forward_pass(X, W1, b1, W2, b2))
    chances = np.asarray(softmax(scores))
    dW2, db2, back = layer_slopes(hidden, W2, np.asarray(score_slopes(chances, y)))
    dW1, db1, _ = layer_slopes(X, W1, np.where(hidden > 0, back, 0))
    return dW1, db1, dW2, db2


def backpropagate__divided_again(X, y, W1, b1, W2, b2):
    """Your slopes are right for one row, but too small by a factor of the number of rows. How many
    times are they divided by n on their way back?
    """
    hidden, scores = map(np.asarray, forward_pass(X, W1, b1, W2, b2))
    dW2, db2, back = layer_slopes(hidden, W2, np.asarray(score_slopes(scores, y)) / len(y))
    dW1, db1, _ = layer_slopes(X, W1, np.where(hidden > 0, back, 0))
    return dW1, db1, dW2, db2


def backpropagate__zero_is_on(X, y, W1, b1, W2, b2):
    """A unit whose sum is exactly 0 passes its slope back in your result. What does the docstring
    say about such a unit, and what does your comparison say?
    """
    hidden, scores = map(np.asarray, forward_pass(X, W1, b1, W2, b2))
    dW2, db2, back = layer_slopes(hidden, W2, np.asarray(score_slopes(scores, y)))
    dW1, db1, _ = layer_slopes(X, W1, np.where(X @ W1 + b1 >= 0, back, 0))
    return dW1, db1, dW2, db2


def backpropagate__switches_as_slopes(X, y, W1, b1, W2, b2):
    """Your slopes for W1 and b1 are what you get when every unit that is switched on passes back a
    slope of 1, whatever the loss. Do the slopes from step 3 reach the first layer?
    """
    hidden, scores = map(np.asarray, forward_pass(X, W1, b1, W2, b2))
    dW2, db2, _ = layer_slopes(hidden, W2, np.asarray(score_slopes(scores, y)))
    dW1, db1, _ = layer_slopes(X, W1, 1.0 * (hidden > 0))
    return dW1, db1, dW2, db2


def mini_batches__rest_dropped(n_rows, size, rng):
    """Your batches are all full, and the rows that are left over are in none of them. Where does
    your last batch start?
    """
    order = rng.permutation(n_rows)
    return [order[i * size : (i + 1) * size] for i in range(n_rows // size)]


def mini_batches__not_shuffled(n_rows, size, rng):
    """Your batches hold runs of neighbouring rows, whatever the seed. Are all the rows shuffled
    before they are cut, and is it the shuffled order that you cut?
    """
    order = np.arange(n_rows)
    rng.permutation(order)
    return [order[start : start + size] for start in range(0, n_rows, size)]


def mini_batches__other_generator(n_rows, size, rng):
    """Your batches differ between two calls with the same seed, so a training run could not be
    repeated. Does every draw come from the `rng` that you are given?
    """
    order = np.random.permutation(n_rows)
    return [order[start : start + size] for start in range(0, n_rows, size)]


def mini_batches__rows_repeated(n_rows, size, rng):
    """Your batches have the right sizes, but some rows come more than once in the epoch, and others
    never. Can your way of drawing pick a row that it has already picked?
    """
    order = rng.choice(n_rows, n_rows)
    return [order[start : start + size] for start in range(0, n_rows, size)]


def mini_batches__empty_at_the_end(n_rows, size, rng):
    """When the rows fill their batches exactly, you add an empty batch at the end. How many batches
    do 6 rows need at a size of 2, and how many do you make?
    """
    order = rng.permutation(n_rows)
    return [order[i * size : (i + 1) * size] for i in range(n_rows // size + 1)]


def mini_batches__all_end_at_size(n_rows, size, rng):
    """Your first batch is right, and all the others are empty. The second number of a slice is the
    place where it stops, and not its length: where should your second batch stop?
    """
    order = rng.permutation(n_rows)
    return [order[start:size] for start in range(0, n_rows, size)]


def mini_batches__one_row_short(n_rows, size, rng):
    """Your batches together hold one row too few. How many numbers are there from 0 to
    `n_rows` - 1, and how many do you shuffle?
    """
    order = rng.permutation(n_rows - 1)
    return [order[start : start + size] for start in range(0, n_rows, size)]


def mini_batches__size_as_count(n_rows, size, rng):
    """You return `size` batches. Is `size` the number of batches, or the number of rows in each?"""
    return np.array_split(rng.permutation(n_rows), size)


def mini_batches__evened_out(n_rows, size, rng):
    """You make the right number of batches, but share the rows evenly among them. Which batch alone
    may be smaller than `size`?
    """
    return np.array_split(rng.permutation(n_rows), -(-n_rows // size))


def mini_batches__own_seed(n_rows, size, rng):
    """Your rows are mixed, but in the same way for every seed, so each epoch would get the same
    batches. Is it the `rng` that you are given that does the shuffling?
    """
    order = np.random.default_rng(42).permutation(n_rows)
    return [order[start : start + size] for start in range(0, n_rows, size)]


def mini_batches__drawn_apart(n_rows, size, rng):
    """Your batches are all full, and some rows are in more than one of them, as when each batch is
    drawn by itself. Do all your batches come from one shuffle?
    """
    return [rng.permutation(n_rows)[:size] for _ in range(0, n_rows, size)]
