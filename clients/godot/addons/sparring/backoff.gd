# How long to wait before each attempt to connect.

# About a second of them, in which a load balancer notices that a replica has gone.
const QUICK_ATTEMPTS = 12
const FIRST_WAIT_S = 0.25
const LONGEST_WAIT_S = 5.0
# Where each kind of loss starts in the row of attempts.
const AFTER_DRAIN = -1
const AFTER_LOSS = 0
const UNPROVEN = QUICK_ATTEMPTS

var planned = false  # the server asked for this move, and the quick attempts have not run out

var _attempt = UNPROVEN
var _wait_s = FIRST_WAIT_S


func restart(attempt):
	_attempt = attempt
	_wait_s = FIRST_WAIT_S
	planned = attempt == AFTER_DRAIN


# Before jitter.
func next_wait_s():
	var wait_s = _wait_s
	if _attempt < QUICK_ATTEMPTS:
		wait_s = {AFTER_DRAIN: 0.0, AFTER_LOSS: 0.05}.get(_attempt, 0.1)
		_attempt += 1
	else:
		_wait_s = min(2 * _wait_s, LONGEST_WAIT_S)
		planned = false
	return wait_s
