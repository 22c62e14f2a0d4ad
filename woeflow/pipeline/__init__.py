"""What a DVC project needs: params.yaml, its paths, its pinned woeflow, `init` and `upgrade`."""
