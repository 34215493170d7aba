<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

/**
 * What becomes of a capability's stored data when the site switches to another version.
 */
enum StoredData: string {
	/** The other version gets it as it is. */
	case Keep = 'keep';
	/** It is replaced by the backup from when that version last had it. */
	case Restore = 'restore';
}
