"""What every stage stands on: settings, files, columns, samples and parallel work."""
