name: patient
_target_: patient.Patient
buckets: 2
