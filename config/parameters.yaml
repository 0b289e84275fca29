# The parameters of a simulation, with their defaults. Each is also a launch argument.
# A file given as params_file:=FILE overrides this one, and launch arguments override both.
# Those that are commented out are unset by default. `drive-stack launch --help` shows these notes.
/**:
  ros__parameters:
    # The scenario
    scenario: motorway           # A built-in name, or a .yaml, .db, .pkl or .xml file.
    # bag: runs/first/bag        # A bag, whose scene and instructions are played in its place.
    # token: 3f1c9a2b7d5e4c60    # Which of a nuPlan log's scenarios; the first if unset.
    # ego: "1234"                # The recorded vehicle whose place to take.
    start: 0.0                   # Seconds into the recording to start.
    # maps: nuplan/maps          # nuPlan's maps; NUPLAN_MAPS_ROOT or above the log if unset.
    traffic: reactive            # reactive: others brake for the car. replay: they do not.

    # One instruction, in place of the scenario's own
    # instruction: Move left.    # What the passenger says; blank for silence.
    # plan: wait(3 s), left      # A typed plan.
    # script: merge.dsl          # A SchedulingDSL file, to run by itself.
    at: 0.0                      # When it is given, in seconds.
    # instructions: later.yaml   # Or a file of timed ones, which add to the scenario's own.

    # The bridge
    realtime: true               # false: lockstep, in which the world waits for both loops.
    patience_s: 20.0             # How long a loop may keep the bridge waiting.
    # out: runs/first            # A new or empty folder for the result; under runs/ if unset.
    # probe: extrapolator        # A driving agent to probe beside the run, as in `probe causal`.
    probe_delta: 0.1             # Its false sideways velocity, as a share of the speed.
    await_model: true            # false: start at once, while the model loads.

    # The outer loop
    scheduler: model             # What writes scripts: model or template.
    # model: tuned.gguf          # A GGUF file or an adapter's folder; the shipped one if unset.
    # latency: 0.5               # Seconds for each model call; as measured if unset.
    model_timeout_s: 10.0        # In real time, a call that takes longer is taken for hung.

    # The inner loop
    cruise: limit                # limit: drive at the speed limit. hold: keep the starting speed.
    default_speed_mps: 13.4      # The least cruising speed where no limit is posted.
    unposted_limit_mps: 29.0     # The speed limit where none is posted.
    headway_s: 1.0               # The time gap kept to the car ahead.
    script_horizon_s: 5.0        # How long a script runs before a new one is asked for.
    give_up_s: 30.0              # How long a step is tried.

    # The live view
    view: true                   # false: no markers, transform or page.
    page_port: 0                 # Where on 127.0.0.1 the page is served; 0 for any free port.
