<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Packages;

use Override;
use SeluBridge\Admin\Shared\EmptyCatalog;
use SeluBridge\Admin\Ui\Assets;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Admin\Ui\Screen;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Configuration\Sync;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\Packages;
use SeluBridge\Sidecar\SiteIdentity;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;

/**
 * The screen that installs, updates and removes packages.
 *
 * @phpstan-import-type Inspection from Packages
 */
final class PackagesScreen extends Screen {
	public const PAGE = AdminPage::Packages;

	/** @var Inspection|null */
	private ?array $inspection = null;

	#[Override]
	protected function perform( Form $form ): ?string {
		$refusal = Packages::refusal();
		if ( null !== $refusal ) {
			wp_die( esc_html( $refusal ), '', [ 'response' => 403 ] );
		}
		// A site at a new address may be a copy, which must not change the original's packages.
		SiteIdentity::check_address();
		if ( '' !== $form->text( 'handle' ) ) {
			$form->check( PackageForms::snapshot( array_column( Packages::packages()['packages'], null, 'handle' )[ $form->text( 'handle' ) ] ?? null ) );
		}
		return match ( $form->task ) {
			'inspect'        => $this->inspect( $form ),
			'inspect-server' => $this->inspect_server( $form ),
			'install'        => self::PAGE->url( [ 'job' => Packages::install( $form->text( 'staged' ) ) ] ),
			'finish'         => self::finish( $form->text( 'job' ) ),
			'remove'         => self::remove( $form ),
			default          => throw $form->incomplete(),
		};
	}

	#[Override]
	protected function prepare(): void {
		Assets::enqueue_script( 'progress', [ 'wp-api-fetch' ] );
	}

	#[Override]
	protected function render(): void {
		if ( null !== $this->inspection ) {
			/* translators: %s: A package's name. */
			$this->heading( sprintf( __( 'Review “%s”', 'selu-bridge' ), $this->inspection['name'] ) );
			PackageSummary::render( $this->inspection );
		} elseif ( '' !== Query::text( 'job' ) && null === $this->sent ) {
			$this->heading( __( 'Installing', 'selu-bridge' ) );
			PackageForms::render_progress( Query::text( 'job' ) );
		} else {
			$this->heading();
			if ( Connection::current()->is_set() || ! EmptyCatalog::explain() ) {
				$this->render_packages();
			}
		}
	}

	private function render_packages(): void {
		$listed  = Packages::packages();
		$refusal = Packages::refusal() ?? $listed['refusal'];
		$chosen  = static fn ( string $action ): ?array => array_column( $listed['packages'], null, 'handle' )[ Query::text( $action ) ] ?? null;
		[ $removed, $updated ] = [ $chosen( 'remove' ), $chosen( 'update' ) ];
		if ( null !== $refusal ) {
			Notice::inline( 'info', $refusal . ' ' . __( 'The sidecar’s operator can install packages for you, with “selu-bridge install”.', 'selu-bridge' ) );
		} elseif ( null !== $removed ) {
			/* translators: %s: A package's name. */
			Text::heading( sprintf( __( 'Remove “%s”?', 'selu-bridge' ), $removed['name'] ) );
			PackageForms::render_removal( $removed );
			return;
		} else {
			/* translators: %s: A package's name. */
			Text::heading( null === $updated ? __( 'Add an MCP server', 'selu-bridge' ) : sprintf( __( 'Update “%s”', 'selu-bridge' ), $updated['name'] ) );
			PackageForms::render_server( $this->submitted( 'inspect-server' ) );
			Text::heading( null === $updated ? __( 'Add a package', 'selu-bridge' ) : __( 'Or update it from an archive', 'selu-bridge' ) );
			PackageForms::render_source( $this->submitted( 'inspect' ) );
		}
		PackageForms::render_list( $listed['packages'], $refusal );
	}

	private function inspect( Form $form ): string {
		$file = $form->files( 'archive' )[0] ?? null;
		$url  = trim( $form->text( 'url' ) );
		if ( ( null === $file ) === ( '' === $url ) ) {
			throw Failure::invalid( __( 'Choose an archive or enter an address, but not both.', 'selu-bridge' ) );
		}
		$this->inspection = null === $file
			? Packages::inspect_url( $url, $form->text( 'sha256' ), Query::text( 'update' ) )
			: Packages::inspect_file( $file['path'], $file['name'], Query::text( 'update' ), $form->text( 'sha256' ) );
		return self::STAY;
	}

	private function inspect_server( Form $form ): string {
		$pasted           = [ 'source' => $form->text( 'source' ), 'id' => $form->text( 'server_id' ), 'system_packages' => $form->text( 'system_packages' ) ];
		$this->inspection = Packages::inspect_server( $pasted, Query::text( 'update' ) );
		return self::STAY;
	}

	private static function finish( string $id ): ?string {
		$job = Packages::job( $id );
		if ( 'running' === $job['state'] ) {
			return null;
		}
		if ( 'failed' === $job['state'] ) {
			Notice::store( 'error', Packages::why_failed( $job ) );
			return self::PAGE->url();
		}
		$catalog = Sync::from( Connection::current() );
		/* translators: %s: A package's name. */
		Notice::store( 'success', sprintf( __( '“%s” is installed.', 'selu-bridge' ), $job['name'] ) );
		$only = 1 === count( $job['capabilities'] ) ? $catalog->capabilities[ $job['capabilities'][0] ]->definition ?? null : null;
		return AdminPage::Capabilities->url( null === $only ? [] : [ 'capability' => $only->id ] + ( null === $only->update ? [] : [ 'tab' => 'versions' ] ) );
	}

	private static function remove( Form $form ): string {
		Packages::remove( [ 'handle' => $form->text( 'handle' ), 'delete_data' => $form->has( 'delete_data' ) ] );
		Sync::from( Connection::current() );
		Notice::store( 'success', $form->has( 'delete_data' ) ? __( 'Removed, with its data.', 'selu-bridge' ) : __( 'Removed. Its data is kept.', 'selu-bridge' ) );
		return self::PAGE->url();
	}
}
