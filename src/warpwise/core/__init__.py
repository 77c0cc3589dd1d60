"""What every job shares: recordings, time maps, the checks on input, errors, parallel work and progress."""
