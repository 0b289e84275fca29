rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data:
    drive_stack_format: '1'
  duration:
    nanoseconds: 1000000000
  files:
  - duration:
      nanoseconds: 1000000000
    message_count: 70
    path: bag_0.mcap
    starting_time:
      nanoseconds_since_epoch: 0
  message_count: 70
  relative_file_paths:
  - bag_0.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 0
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /scenario
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: drive_msgs/msg/Scenario
      type_description_hash: 
        RIHS01_d584c41b779b6dc4e3d84155e13fc733e1031e8cfe52269a4e10e595a0b708b0
  - message_count: 1
    topic_metadata:
      name: /setup
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: drive_msgs/msg/Setup
      type_description_hash: 
        RIHS01_4ff956787dda1eacbaf74f9268532eacae8b74a2660ef24665999776590eece9
  - message_count: 1
    topic_metadata:
      name: /map
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: drive_msgs/msg/Map
      type_description_hash: 
        RIHS01_6684060ad777fb68190fdd8aef3153ee535093a49f8e0aa58146c43672b588b1
  - message_count: 11
    topic_metadata:
      name: /intake
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: drive_msgs/msg/Intake
      type_description_hash: 
        RIHS01_5764273148ddafbfdd5c0663e3bddd57f1f101f832946294e512dadc8a3dd0bd
  - message_count: 11
    topic_metadata:
      name: /scene
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: drive_msgs/msg/Scene
      type_description_hash: 
        RIHS01_5c71475a3a875dc07b2893e5a9b29cc5502bd8c389b31a56a82261b244802967
  - message_count: 11
    topic_metadata:
      name: /control
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: drive_msgs/msg/Control
      type_description_hash: 
        RIHS01_d45ad14a0b258182c8f033518ece14fbd2222654b40533e8cc02d76f3d2a56a2
  - message_count: 11
    topic_metadata:
      name: /status
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: drive_msgs/msg/Status
      type_description_hash: 
        RIHS01_b2c9c380535e5902f07ed953bbf2e18e3d6a606493f1f668d354b80b1b7fe1d3
  - message_count: 11
    topic_metadata:
      name: /planned_path
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: drive_msgs/msg/PlannedPath
      type_description_hash: 
        RIHS01_a6c19b179152c907ffda8979d1aab4ef249bd548b4e71bd19ed464376e29180e
  - message_count: 1
    topic_metadata:
      name: /instruction
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: drive_msgs/msg/Instruction
      type_description_hash: 
        RIHS01_6f36a3016a3e33925987be4ee346fc01ea990b85e9687ee995957cb981af52bc
  - message_count: 2
    topic_metadata:
      name: /order
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: drive_msgs/msg/Order
      type_description_hash: 
        RIHS01_a274858010752a280621e8cd95083c57212b76edca7f667b6ee31a8b04b8a1ee
  - message_count: 2
    topic_metadata:
      name: /reply
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: drive_msgs/msg/Reply
      type_description_hash: 
        RIHS01_8e009e20c4c743d24d8eac6e580b25303e1974e62aab7167c4bde34ecb303f90
  - message_count: 1
    topic_metadata:
      name: /call
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: drive_msgs/msg/Call
      type_description_hash: 
        RIHS01_96bac9515b4563beb1c8722e62667f32bc7c772b4591c7ea86a29eaba356b275
  - message_count: 6
    topic_metadata:
      name: /predicates
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: drive_msgs/msg/Predicates
      type_description_hash: 
        RIHS01_e4a5f2a9b30aadfac7c373a01bc4603edf6725822309e66ef06e306f2b2fdd24
  version: 9
