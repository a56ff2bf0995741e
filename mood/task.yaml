# The daily rollup: one message that sums up the day's entries. It uses no model, and an empty day gets none.
# To change it, copy this file to mood/task.yaml in your home folder, and restart.
enabled: true
at: "21:00"
