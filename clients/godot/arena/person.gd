# The mouse and keyboard, as the same action that a bot gets.
extends Node

const RADIANS_PER_PIXEL := 0.002

var _turn := Vector2.ZERO


func _ready() -> void:
	Input.mouse_mode = Input.MOUSE_MODE_CAPTURED


func _input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		_turn -= event.screen_relative * RADIANS_PER_PIXEL
	elif event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed("ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func action(yaw: float, pitch: float) -> Dictionary:
	var turn := _turn
	_turn = Vector2.ZERO
	return {
		"yaw": yaw + turn.x,
		"pitch": clampf(pitch + turn.y, -1.5, 1.5),
		"move_forward": _axis(KEY_S, KEY_W),
		"move_right": _axis(KEY_A, KEY_D),
		"jump": Input.is_physical_key_pressed(KEY_SPACE),
		"fire": Input.is_mouse_button_pressed(MOUSE_BUTTON_LEFT),
	}


func _axis(less: Key, more: Key) -> float:
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))
