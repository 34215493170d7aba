<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Packages;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Admin\Ui\Values;
use SeluBridge\Sidecar\Packages;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Urls;

/**
 * The list of packages, and the forms that add, update and remove one.
 *
 * @phpstan-import-type Package from Packages
 */
final class PackageForms {
	/**
	 * @param list<Package> $packages
	 * @param string|null   $refusal  Why they cannot be changed.
	 */
	public static function render_list( array $packages, ?string $refusal ): void {
		Text::heading( __( 'Installed packages', 'selu-bridge' ) );
		if ( [] === $packages ) {
			Text::paragraph( __( 'None yet. Capabilities that the sidecar reads from folders are not packages.', 'selu-bridge' ) );
			return;
		}
		Values::open_table( [ __( 'Package', 'selu-bridge' ), __( 'Capabilities', 'selu-bridge' ), __( 'Source', 'selu-bridge' ) ] );
		foreach ( $packages as $package ) {
			$link    = static fn ( string $action, string $text ): string => Fields::link( AdminPage::Packages->url( [ $action => $package['handle'] ] ), $text );
			$actions = $package['removed']
				? [ $link( 'update', __( 'Install again', 'selu-bridge' ) ), $link( 'remove', __( 'Delete the data', 'selu-bridge' ) ) ]
				: [ $link( 'update', __( 'Update', 'selu-bridge' ) ), $link( 'remove', __( 'Remove', 'selu-bridge' ) ) ];
			printf(
				'<tr><td><strong>%s</strong><br>%s</td><td>%s</td><td class="selu-bridge-value">%s</td></tr>',
				esc_textarea( $package['name'] ),
				wp_kses_post( null === $refusal && null !== $package['source'] ? implode( ' | ', $actions ) : '' ),
				esc_textarea( $package['removed'] ? __( 'Removed. Its data is kept.', 'selu-bridge' ) : implode( ', ', $package['capabilities'] ) ),
				esc_textarea( $package['source'] ?? __( 'The sidecar’s operator', 'selu-bridge' ) )
			);
		}
		Values::close_table();
	}

	public static function render_source( ?Form $typed ): void {
		Text::paragraph( __( 'Choose a package’s archive, or enter its address. You see what it asks for before anything is installed. Its image must be prebuilt.', 'selu-bridge' ) );
		Form::open( 'inspect', [], [ 'enctype' => 'multipart/form-data' ] );
		echo '<table class="form-table" role="presentation">';
		/* translators: %s: A size, such as 12 KB. */
		$help = sprintf( __( 'A .tar.gz or .zip file of at most %s.', 'selu-bridge' ), (string) size_format( wp_max_upload_size() ) );
		Fields::input( __( 'Archive', 'selu-bridge' ), $help, [ 'name' => 'archive', 'type' => 'file', 'class' => '' ] );
		Fields::input( __( 'Or its address', 'selu-bridge' ), __( 'The sidecar downloads it.', 'selu-bridge' ), [ 'name' => 'url', 'type' => 'url', 'class' => 'large-text code', 'value' => $typed?->text( 'url' ) ?? '' ] );
		Fields::input( 'SHA-256', __( 'An archive with another checksum is refused. Needed only for an address without https://.', 'selu-bridge' ), [ 'name' => 'sha256', 'class' => 'large-text code', 'value' => $typed?->text( 'sha256' ) ?? '' ] );
		echo '</table>';
		Form::close( __( 'Review', 'selu-bridge' ) );
	}

	public static function render_server( ?Form $typed ): void {
		Text::paragraph( __( 'An ordinary MCP server runs here unchanged, in a sandbox that reaches no host until you allow one.', 'selu-bridge' ) );
		Form::open( 'inspect-server' );
		echo '<table class="form-table" role="presentation">';
		$help = __( 'Paste the mcpServers snippet from its README, or its server.json. Or enter uvx://PACKAGE, npx://PACKAGE or an image. A key in it is not kept: you enter that afterwards.', 'selu-bridge' );
		Fields::lines( __( 'MCP server', 'selu-bridge' ), $help, 'source', $typed?->text( 'source' ) ?? '' );
		Fields::input( __( 'Short name', 'selu-bridge' ), __( 'Optional. It begins the name of each tool, and chooses one of several servers in a snippet.', 'selu-bridge' ), [ 'name' => 'server_id', 'value' => $typed?->text( 'server_id' ) ?? '' ] );
		Fields::input( __( 'System packages', 'selu-bridge' ), __( 'Optional. Debian packages that it needs, such as ffmpeg.', 'selu-bridge' ), [ 'name' => 'system_packages', 'value' => $typed?->text( 'system_packages' ) ?? '' ] );
		echo '</table>';
		Form::close( __( 'Review the server', 'selu-bridge' ) );
	}

	/**
	 * @param Package $package
	 */
	public static function render_removal( array $package ): void {
		Text::paragraph(
			$package['removed']
				? __( 'The package is removed. Only its stored data is left.', 'selu-bridge' )
				: __( 'Its tools disappear from every site that shares this connection to the sidecar. Its stored data is kept, unless you say otherwise.', 'selu-bridge' )
		);
		Form::open( 'remove', [ 'handle' => $package['handle'] ], shown: self::snapshot( $package ) );
		printf(
			'<p><label><input type="checkbox" name="delete_data"%s> %s</label></p>',
			esc_attr( $package['removed'] ? ' required' : '' ),
			esc_html__( 'Delete its stored data for all of these sites, for good', 'selu-bridge' )
		);
		Form::close_with_cancel( __( 'Remove', 'selu-bridge' ), AdminPage::Packages->url() );
	}

	/**
	 * For a form that removes or replaces the package.
	 *
	 * @param Package|null $package
	 */
	public static function snapshot( ?array $package ): Snapshot {
		$sentence = null === $package
			? __( 'The package has been removed, or installed again.', 'selu-bridge' )
			/* translators: 1: A package's name, 2: Where it came from. */
			: sprintf( __( '“%1$s” has been updated from %2$s.', 'selu-bridge' ), $package['name'], (string) $package['source'] );
		return ( new Snapshot() )->fact( 'package', $package, $sentence );
	}

	public static function render_progress( string $job ): void {
		Form::open( 'finish', [ 'job' => $job ], [ 'data-job' => Urls::REST_NAMESPACE . '/package-jobs/' . rawurlencode( $job ) ] );
		printf( '<p><progress aria-label="%s"></progress></p><p role="status">%s</p>', esc_attr__( 'Installing', 'selu-bridge' ), esc_textarea( Packages::job( $job )['message'] ) );
		Text::paragraph( __( 'A large image can take some minutes. It goes on if you leave this page; press Sync afterwards.', 'selu-bridge' ) );
		echo '<noscript>';
		Fields::submit( __( 'Check again', 'selu-bridge' ) );
		echo '</noscript></form>';
	}
}
