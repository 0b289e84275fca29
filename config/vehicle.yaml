# The parameters that only the vehicle launch has, with their defaults. Each is also an argument.
# It takes those of the two loops and the live view from parameters.yaml.
/**:
  ros__parameters:
    # The network
    namespace: /drive_stack      # Where the nodes and their topics are.
    # remap: scene:=/fused/scene # Other names for topics, with spaces between them.
    use_sim_time: false          # true: the time comes from /clock.

    # The operation
    rate_hz: 20.0                # How often scenes come, from 10 to 50.
    command_timeout_s: 0.3       # After this long without a control, the backstop stops the car.
    resume_after_fault: false    # true: drive on unasked, after a second of good input.
    priority: 40                 # Of the inner loop under SCHED_FIFO, where permitted; 0 for none.
    # out: runs/monday           # A new or empty folder to record a bag in; none if unset.

    # The car, by default a Chrysler Pacifica
    length_m: 5.176              # From bumper to bumper.
    width_m: 2.297               # Across the mirrors.
    wheelbase_m: 3.089           # From axle to axle.
    rear_overhang_m: 1.127       # From the rear axle to the rear bumper.
    accel_lag_s: 0.2             # The time constant of throttle and brake.
    steer_lag_s: 0.4             # The steering's dead time plus time constant; if unsure, more.
    max_steer_rad: 0.61          # At the tyres.
    max_brake_mps2: 8.0          # What the emergency brake asks for; at least 6.
    max_accel_mps2: 3.0          # The most that a control asks for. Plans keep to 1.9.
    max_speed_mps: 40.0          # Lowers every speed limit that is above it.
