<?xml version="1.0"?>
<robot name="arm">
  <material name="shell"><color rgba="0.93 0.92 0.89 1"/></material>
  <material name="motor"><color rgba="0.85 0.35 0.23 1"/></material>
  <material name="rubber"><color rgba="0.2 0.21 0.23 1"/></material>

  <link name="base">
    <visual><origin xyz="0 0 0.04"/><geometry><cylinder radius="0.09" length="0.08"/></geometry><material name="rubber"/></visual>
  </link>
  <link name="turret">
    <visual><origin xyz="0 0 0.05"/><geometry><cylinder radius="0.06" length="0.1"/></geometry><material name="shell"/></visual>
  </link>
  <link name="upper_arm">
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.055" length="0.13"/></geometry><material name="motor"/></visual>
    <visual><origin xyz="0 0 0.175"/><geometry><cylinder radius="0.04" length="0.35"/></geometry><material name="shell"/></visual>
  </link>
  <link name="forearm">
    <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.045" length="0.1"/></geometry><material name="motor"/></visual>
    <visual><origin xyz="0 0 0.15"/><geometry><cylinder radius="0.03" length="0.3"/></geometry><material name="shell"/></visual>
  </link>
  <link name="hand">
    <visual><geometry><sphere radius="0.04"/></geometry><material name="motor"/></visual>
    <visual><origin xyz="0 0 0.04"/><geometry><cylinder radius="0.025" length="0.08"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 0.095"/><geometry><box size="0.04 0.12 0.03"/></geometry><material name="shell"/></visual>
  </link>
  <link name="left_finger">
    <visual><origin xyz="0 0.005 0.04"/><geometry><box size="0.02 0.01 0.08"/></geometry><material name="rubber"/></visual>
  </link>
  <link name="right_finger">
    <visual><origin xyz="0 -0.005 0.04"/><geometry><box size="0.02 0.01 0.08"/></geometry><material name="rubber"/></visual>
  </link>
  <link name="camera">
    <visual><origin xyz="0.01 0 -0.012"/><geometry><box size="0.07 0.05 0.02"/></geometry><material name="rubber"/></visual>
  </link>
  <link name="camera_optical_frame"/>

  <joint name="waist" type="continuous">
    <parent link="base"/><child link="turret"/><origin xyz="0 0 0.08"/><axis xyz="0 0 1"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0 0 0.1"/><axis xyz="0 1 0"/>
    <limit lower="-1.6" upper="1.6" effort="50" velocity="2"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="0 0 0.35"/><axis xyz="0 1 0"/>
    <limit lower="-2.4" upper="2.4" effort="30" velocity="2"/>
  </joint>
  <joint name="wrist" type="revolute">
    <parent link="forearm"/><child link="hand"/><origin xyz="0 0 0.3"/><axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="10" velocity="3"/>
  </joint>
  <joint name="grip" type="prismatic">
    <parent link="hand"/><child link="left_finger"/><origin xyz="0 0 0.11"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.045" effort="20" velocity="0.1"/>
  </joint>
  <joint name="grip_mirror" type="prismatic">
    <parent link="hand"/><child link="right_finger"/><origin xyz="0 0 0.11"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.045" effort="20" velocity="0.1"/><mimic joint="grip"/>
  </joint>
  <joint name="camera_mount" type="fixed">
    <parent link="hand"/><child link="camera"/><origin xyz="-0.065 0 0.07" rpy="0 0.25 0"/>
  </joint>
  <joint name="camera_optics" type="fixed">
    <parent link="camera"/><child link="camera_optical_frame"/><origin rpy="0 0 -1.5707963"/>
  </joint>
</robot>
