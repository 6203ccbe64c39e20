channels: [conda-forge]
dependencies:
  - python=3.12
  - pandas
  - pyarrow
  - pynwb
  - pytest
  - r-base
  - r-arrow
  - r-dplyr
