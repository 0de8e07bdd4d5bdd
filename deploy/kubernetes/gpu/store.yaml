# Every node mounts this. docs/store.md says what the file system must do; for NFS, give the
# storage class the mountOptions nfsvers=4.1 and lookupcache=none.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: farframe-store
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 100Gi}
