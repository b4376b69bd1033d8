# On its own, so that simulations need no socket, file or protobuf.
faro_add_library(faro_scheduler master/scheduler
  scheduler/job_tasks.cc
  scheduler/placement.cc
  scheduler/scheduler.cc)

faro_add_library(faro_master master
  dispatcher.cc
  faults/fault.cc
  faults/fault_schedule.cc
  faults/inject.cc
  job/active_job.cc
  job/admission.cc
  job/incidents.cc
  job/ledger.cc
  job/places.cc
  job/splitter.cc
  job/step_tasks.cc
  job/timeline.cc
  job_lifecycle.cc
  job_storage.cc
  journal.cc
  master_main.cc
  scratch_folder.cc
  server.cc
  simulation/machines.cc
  simulation/profile.cc
  simulation/simulation.cc
  simulation/step_model.cc
  simulation/time_accounts.cc
  storage/destination.cc
  storage/file_system.cc
  storage/folder_stage.cc
  storage/glob.cc
  storage/input_listing.cc
  storage/joined_file.cc
  storage/lake_tables.cc
  storage/local_file_system.cc
  storage/object_destination.cc
  storage/object_lease.cc
  storage/object_stage.cc
  storage/partitions.cc
  storage/s3_file_system.cc
  store/cluster_folder.cc
  store/cluster_store.cc
  store/job_history.cc
  store/timeline_file.cc
  worker_pool.cc)
target_link_libraries(faro_master
  PUBLIC faro_connections faro_formats faro_processes faro_protocol faro_scheduler
  PRIVATE spdlog::spdlog)
# A simulation has to give the same bytes on processors with and without a fused multiply-add.
target_compile_options(faro_master PRIVATE -ffp-contract=off)
faro_compile_by_folder(faro_master)
