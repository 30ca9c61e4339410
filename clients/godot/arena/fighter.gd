# A body with a rifle, which does what an action says, whether that comes from Sparring or from a person.
extends CharacterBody3D

const RUN_M_S := 5.5
const ACCELERATION_M_S2 := 40.0
const JUMP_M_S := 4.5
const GRAVITY_M_S2 := 12.0
const RANGE_M := 60.0
const REFIRE_S := 0.2
const TRACER_S := 0.06
const WALL_REACH_M := 8.0
const LEVEL_LAYER := 1

var id: int
var team: int
var health := 1.0
var hurt_by := -1
var fired := false

var _since_shot_s := INF

@onready var head: Node3D = $Head
@onready var _tracer: Node3D = $Head/Tracer


func paint(colour: Color) -> void:
	var material := StandardMaterial3D.new()
	material.albedo_color = colour
	$Body.material_override = material


# What everyone else may know of it.
func actor() -> Dictionary:
	return {"id": id, "team": team, "position": centre(), "velocity": velocity}


# What it knows itself. The server applies the field of view, and the time that it takes to notice.
func state(others: Array) -> Dictionary:
	return {
		"id": id,
		"yaw": rotation.y,
		"pitch": head.rotation.x,
		"eye": head.global_position,
		"feet": global_position,
		"velocity": velocity,
		"health": maxf(health, 0.0),
		"fired": fired,
		"hurt_by": hurt_by,
		"walls": _walls(),
		"sees": others.filter(_has_line_to).map(func(other): return other.id),
		"hears": others.filter(func(other): return other.is_loud()).map(func(other): return other.id),
	}


func centre() -> Vector3:
	return $Shape.global_position


func is_loud() -> bool:
	return fired or velocity.length() > RUN_M_S / 2


func move(action: Dictionary, delta: float) -> void:
	rotation.y = action.yaw
	head.rotation.x = action.pitch
	var wish := basis * Vector3(action.move_right, 0, -action.move_forward).limit_length() * RUN_M_S
	var run := Vector3(velocity.x, 0, velocity.z).move_toward(wish, ACCELERATION_M_S2 * delta)
	var rise := JUMP_M_S if action.jump and is_on_floor() else velocity.y - GRAVITY_M_S2 * delta
	velocity = run + Vector3.UP * rise
	move_and_slide()


# Returns what a shot struck, or null.
func work_trigger(held: bool, delta: float) -> Object:
	_since_shot_s += delta
	fired = held and _since_shot_s >= REFIRE_S
	_tracer.visible = fired or _since_shot_s < TRACER_S
	if not fired:
		return null
	_since_shot_s = 0.0
	var end := head.global_position - head.global_basis.z * RANGE_M
	var hit := _cast(head.global_position, end, collision_mask)
	_tracer.scale.z = head.global_position.distance_to(hit.get("position", end))
	return hit.get("collider")


func _has_line_to(other: Node3D) -> bool:
	return _cast(head.global_position, other.centre(), LEVEL_LAYER).is_empty()


# Straight ahead, and then round to the right.
func _walls() -> Array[float]:
	var distances: Array[float] = []
	for eighth in 8:
		var end := centre() - basis.z.rotated(Vector3.DOWN, eighth * TAU / 8) * WALL_REACH_M
		distances.append(centre().distance_to(_cast(centre(), end, LEVEL_LAYER).get("position", end)))
	return distances


func _cast(from: Vector3, to: Vector3, layers: int) -> Dictionary:
	var query := PhysicsRayQueryParameters3D.create(from, to, layers, [get_rid()])
	return get_world_3d().direct_space_state.intersect_ray(query)
