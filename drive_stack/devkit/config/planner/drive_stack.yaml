drive_stack:
  _target_: drive_stack.devkit.planner.DriveStackPlanner
  _convert_: all

  instructions: null  # A YAML file of instructions by scenario token.
  scheduler: model    # What writes scripts: model or template.
  model: null         # A GGUF file or an adapter's folder, in place of the shipped model.
  latency: null       # Seconds to charge for each model call, in place of its measured time.
  cruise: limit       # Drive at the limit, or hold the starting speed: limit or hold.

  maps: ${scenario_builder.map_root}
  out: ${output_dir}/drive_stack  # Gets one TOKEN.json for each scenario.
